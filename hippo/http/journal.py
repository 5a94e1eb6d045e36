"""The journal routes."""

from fastapi import APIRouter

router = APIRouter()
