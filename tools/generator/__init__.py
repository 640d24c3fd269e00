"""Random HLSL programs that are well defined, with their results."""
