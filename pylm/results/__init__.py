"""The Series, frames and indexes that pylm returns, which pair and count rows as R does."""
