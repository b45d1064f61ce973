"""site.yaml: its models, and the loader that checks it and translates other dialects."""
