"""The page routes."""

from fastapi import APIRouter

router = APIRouter()
