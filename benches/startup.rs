//! From the launch to the first frame of a lone shader, beside a program that only opens a wgpu device and draws
//! it. That program is this one, started again with `BARE` set. Runs are interleaved, with driver caches off.

#[allow(dead_code, unused_imports)]
#[path = "../tests/it/support/mod.rs"]
mod support;

use std::process::{Command, ExitCode};
use std::time::Instant;

use pollster::block_on;
use support::{Project, Server};

const RUNS: usize = 21;
const TARGET: f64 = 1.5;
const SIZE: [u32; 2] = [1280, 720];

const SHADER: &str = "
@vertex fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1) * 4 - 1, f32(index >> 1) * 4 - 1, 0, 1);
}
@fragment fn rings(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return vec4f(0.5 + 0.5 * cos(length(pixel.xy) / 20 + vec3f(0, 2, 4)), 1);
}";

fn bare() {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = block_on(instance.request_adapter(&Default::default())).unwrap();
    let (device, queue) = block_on(adapter.request_device(&Default::default())).unwrap();
    let source = wgpu::ShaderSource::Wgsl(SHADER.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let format = wgpu::TextureFormat::Rgba8Unorm;
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    let view = &texture.create_view(&Default::default());
    let mut encoder = device.create_command_encoder(&Default::default());
    let target = wgpu::RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(target)],
        ..Default::default()
    });
    pass.set_pipeline(&pipeline);
    pass.draw(0..3, 0..1);
    drop(pass);
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    println!("drawn");
}

fn uncached(command: &mut Command) -> &mut Command {
    command.env("MESA_SHADER_CACHE_DISABLE", "true").env("__GL_SHADER_DISK_CACHE", "0")
}

/// Stops the clock at the word of the first frame, since closing the device is no part of starting.
fn time_bare() -> f64 {
    let start = Instant::now();
    let mut command = Command::new(std::env::current_exe().unwrap());
    let piped = std::process::Stdio::piped;
    let mut child = uncached(&mut command).env("BARE", "1").stdout(piped()).stderr(piped()).spawn().unwrap();
    std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    let taken = start.elapsed();
    assert!(child.wait().unwrap().success());
    taken.as_secs_f64() * 1e3
}

fn time_cutwater(project: &Project, args: &[&str]) -> f64 {
    let (start, size) = (Instant::now(), format!("{}x{}", SIZE[0], SIZE[1]));
    let mut command = project.command();
    uncached(&mut command).args(args).args(["--headless", "--listen", "127.0.0.1:0", "--size", &size]);
    let server = Server::start(project, &mut command);
    server.get("/api/pixel?x=0&y=0");
    start.elapsed().as_secs_f64() * 1e3
}

fn main() -> ExitCode {
    if std::env::var_os("BARE").is_some() {
        bare();
        return ExitCode::SUCCESS;
    }
    let project = Project::new();
    project.write("lone.wgsl", SHADER).write("shaders/own.wgsl", SHADER);
    let cases: [(&str, &dyn Fn() -> f64); 3] = [
        ("bare wgpu", &time_bare),
        ("a lone shader", &|| time_cutwater(&project, &["lone.wgsl"])),
        ("the same in a project", &|| time_cutwater(&project, &["--effect", "own"])),
    ];
    let runs: Vec<_> = (0..RUNS).map(|_| cases.map(|(_, time)| time())).collect();
    let medians = [0, 1, 2].map(|case| {
        let mut times: Vec<_> = runs.iter().map(|run| run[case]).collect();
        times.sort_by(f64::total_cmp);
        times[RUNS / 2]
    });
    for ((name, _), median) in cases.iter().zip(medians) {
        println!("{name:24} {median:6.1} ms {:5.2}x", median / medians[0]);
    }
    if medians[1] <= TARGET * medians[0] { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
