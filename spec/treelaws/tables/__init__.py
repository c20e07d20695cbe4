"""Tables in: from files, frames and arrays to data sets."""
