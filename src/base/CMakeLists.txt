wingbeat_layer(base)
