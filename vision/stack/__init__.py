"""The stack puzzle's one-colour faces: frames in, a colour name for each face out."""
