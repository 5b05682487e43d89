wingbeat_layer(kernel)
