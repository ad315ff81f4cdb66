"""The default method's factors: their observed nodes, and how their weights are fitted."""
