"""Graph-based parsing after Dozat and Manning (2017), over spans that may hold several sentences."""
