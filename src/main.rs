//! The `weft` command.

#[global_allocator]
static HEAP: weft::Heap = weft::Heap;

fn main() -> std::process::ExitCode {
    weft::run_command()
}
