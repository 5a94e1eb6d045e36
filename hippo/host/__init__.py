"""The machine Hippo runs on: Postgres, models, processes and installation."""
