"""`enrich`: where a list of genes lives. enrich.js does the same in the report, for a pasted list."""

SIGNIFICANT = 0.05  # the q-value up to which a page calls something enriched
MOST_CHARTED = 15  # GO terms
