"""Input: image files, video, cameras, sensor files and saved scans in; frames or samples out."""
