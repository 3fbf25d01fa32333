"""Checks a KEM against known answers: built-in digests, NIST's .rsp files and ACVP's JSON."""

from .digests import ComputedRecord, DigestCheck, check, judge, run, standard_seeds

__all__ = ["ComputedRecord", "DigestCheck", "check", "judge", "run", "standard_seeds"]
