"""Study past sessions: the digest, the request, and applying the answer."""
