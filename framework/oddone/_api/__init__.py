"""The public functions and `Model`. The command line calls nothing else."""
