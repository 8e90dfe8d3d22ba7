"""Skills that are programs: the sandbox, and what a program asks for next."""
