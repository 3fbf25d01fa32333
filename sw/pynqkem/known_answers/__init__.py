"""Checks a KEM against known answers: built-in digests, .rsp files, ACVP and Wycheproof."""

from .digests import ComputedRecord, DigestCheck, check, judge, run, standard_seeds

__all__ = ["ComputedRecord", "DigestCheck", "check", "judge", "run", "standard_seeds"]
