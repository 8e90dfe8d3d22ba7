"""What runs in a lane's own process. A peer's environment has no dejatap, so none is shared."""
