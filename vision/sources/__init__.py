"""Where frames and samples come from: pictures, video, sensor files and saved scans."""
