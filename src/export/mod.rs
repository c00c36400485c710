//! Frames to files: stills, numbered frames and video.
