pub fn run(_: &super::options::Options) -> anyhow::Result<()> { Ok(()) }
