"""Evidence in, consistent term probabilities out (Spetale et al. 2018)."""
