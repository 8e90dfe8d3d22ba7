"""The format of a skill, its slots and wordings, and its next move. No store and no device."""
