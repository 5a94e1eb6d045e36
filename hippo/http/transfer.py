"""The transfer routes."""

from fastapi import APIRouter

router = APIRouter()
