"""Studies of past sessions."""

from fastapi import APIRouter

router = APIRouter(prefix="/api", tags=["studies"])
