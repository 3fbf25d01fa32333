"""The files that users bring and take away: keys, ciphertexts and known answers."""
