"""Work on a Ray cluster. Ray is imported only once there are photos to send."""
