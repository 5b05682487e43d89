wingbeat_layer(gpu)
