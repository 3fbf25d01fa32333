"""The files that users bring and take away: keys and ciphertexts."""
