"""The record of runs: the journal, stored screens, checkpoints, results and reports."""
