"""FASTA and FASTQ files, in which a row is a sequence."""

from itertools import chain

import numpy as np
from Bio.SeqIO.FastaIO import SimpleFastaParser
from Bio.SeqIO.QualityIO import FastqGeneralIterator

from .request import Reading, Request


def read_fasta(request: Request) -> Reading:
    with request.open_text() as stream:
        # Biopython would count a comment as letters, and pass over all that precedes the first >.
        lines = (line.lstrip() for line in stream if line.strip() and not line.startswith(";"))
        first = next(lines, "")
        if not first.startswith(">"):
            raise ValueError(f"must start with '>' and a name, not with {first.strip()!r:.40}")
        records = SimpleFastaParser(chain([first], lines))
        lengths = np.fromiter((len(letters) for _, letters in records), np.int64)
    return lengths, "letters per sequence"


def read_fastq(request: Request) -> Reading:
    with request.open_text() as stream:
        records = FastqGeneralIterator(stream)
        lengths = np.fromiter((len(letters) for _, letters, _ in records), np.int64)
    return lengths, "letters per read"
