"""The sizes past which input is refused. Each is well above what real proteomes need."""

MAX_SEQUENCE_LENGTH = 100_000  # the longest known protein has about 45,000 residues
MAX_PROTEINS = 5_000_000  # from sequence alone, where the work is done in pieces
MAX_PROTEINS_COMBINED = 200_000  # with a network or known annotations, where all are held at once
MAX_UNPACKED_BYTES = 8 * 2**30  # BioGRID for all organisms unpacks to about 1.5 GB
MAX_LINES = 100_000_000  # STRING's full human network has 14 million
MAX_LINE_LENGTH = 2**24
