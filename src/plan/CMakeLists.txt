wingbeat_layer(plan)
