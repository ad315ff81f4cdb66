"""Prints the CPU seconds that stock ESM-2 650M takes on the sequences on standard input. It needs transformers."""

import sys
import time

import torch
from transformers import AutoTokenizer, EsmModel

NAME = "facebook/esm2_t33_650M_UR50D"

if __name__ == "__main__":
    torch.set_num_threads(1)
    tokenizer, model = AutoTokenizer.from_pretrained(NAME), EsmModel.from_pretrained(NAME).eval()
    with torch.inference_mode():
        model(**tokenizer("M" * 10, return_tensors="pt"))  # pages the weights in
        started = time.process_time()
        for sequence in sys.stdin.read().split():
            model(**tokenizer(sequence, return_tensors="pt"))
    print(time.process_time() - started)
