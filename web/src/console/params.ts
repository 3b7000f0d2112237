// Request options that fill in the id in an API path.
export const inProject = (project_id: string) => ({ params: { path: { project_id } } });
export const inVideo = (video_id: string) => ({ params: { path: { video_id } } });
export const inSegment = (segment_id: string) => ({ params: { path: { segment_id } } });
