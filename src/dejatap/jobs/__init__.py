"""Many runs: several phones, and the rows of a file."""
