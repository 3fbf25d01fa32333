"""From an overlay to IP or a bitstream, with AMD's tools or with nextpnr."""
