"""One module for each family of workloads. Each lists its own in WORKLOADS."""
