"""What was kept of past sessions."""

from fastapi import APIRouter

router = APIRouter(prefix="/api", tags=["past sessions"])
