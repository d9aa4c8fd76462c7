use super::Document;
pub fn pages(_: Option<&str>) -> xjob_common::Result<Vec<Document>> {
    super::programs();
    Ok(Vec::new())
}
