"""The result folder of `annotate`, its report, and `explain`."""
