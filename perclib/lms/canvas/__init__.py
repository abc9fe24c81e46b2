"""Canvas: its download, its gradebook file and its REST API."""
