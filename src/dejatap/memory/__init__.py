"""Skills, matching, learning, lessons and app maps. Calls no chat model."""
