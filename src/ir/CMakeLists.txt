wingbeat_layer(ir)
