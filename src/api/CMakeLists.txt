wingbeat_layer(api)
