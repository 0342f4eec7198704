//! The GitHub connector for pz (PipelineZ).
