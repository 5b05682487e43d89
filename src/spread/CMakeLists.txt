wingbeat_layer(spread)
