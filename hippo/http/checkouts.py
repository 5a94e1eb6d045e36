"""What the shim finds in a checkout, and the notes that need a look."""

from fastapi import APIRouter

router = APIRouter(prefix="/api", tags=["checkouts"])
