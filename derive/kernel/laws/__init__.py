"""The laws, one module for each theory. Importing a module registers its laws."""
