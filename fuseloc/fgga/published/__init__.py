"""The observed nodes and the graph of FGGA-CC+ as published."""
