//! The right panel: one pixel, the running kernels, their saves, and the scene.

use eframe::egui::{self, Button, RichText, TextEdit, Ui};
use glam::Vec3;
use thousands::Separable;

use super::kernel_files;
use super::replay_panel::ReplayPanel;
use super::saves::Saves;
use super::self_tests::SelfTests;
use crate::abi::View;
use crate::device::Binary;
use crate::render::PixelValues;
use crate::trace::Datum;
use crate::ui::commands::Command;
use crate::ui::files::dialogs::Purpose;
use crate::ui::session::Session;
use crate::ui::widgets::fact_row;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tab {
    Pixel,
    #[default]
    Kernel,
    Saves,
    Scene,
}

#[derive(Default)]
pub struct Inspector {
    pub tab: Tab,
    /// As they are being typed.
    flags: Option<String>,
    replay: ReplayPanel,
    saves: Saves,
}

/// One of a pixel's `values`, or zeros if that view is not among them.
pub fn value_of(view: View, values: &PixelValues) -> Vec3 {
    values.iter().find(|(known, _)| *known == view).map_or(Vec3::ZERO, |(_, value)| *value)
}

pub fn value_text(view: View, values: &PixelValues) -> String {
    let value = value_of(view, values);
    match view {
        View::ACTIVE => ["asleep", "kept awake", "active"][((value.x * 2.0) as usize).min(2)].to_owned(),
        View::SAMPLES | View::INVALID | View::OBJECT => value.x.to_string(),
        _ if view != View::COMBINED && value == Vec3::splat(value.x) => format!("{:.5}", value.x),
        _ => Datum::from(value).to_string(),
    }
}

impl Inspector {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, self_tests: &mut SelfTests, asked: &mut Vec<Command>) {
        ui.horizontal(|ui| {
            for (tab, name) in
                [(Tab::Pixel, "Pixel"), (Tab::Kernel, "Kernel"), (Tab::Saves, "Saves"), (Tab::Scene, "Scene")]
            {
                ui.selectable_value(&mut self.tab, tab, name);
            }
        });
        ui.separator();
        match self.tab {
            Tab::Pixel if session.request.focus.is_some() => self.replay.show(ui, session, asked),
            Tab::Pixel => pixel(ui, session),
            Tab::Saves => self.saves.show(ui, session),
            Tab::Kernel => _ = egui::ScrollArea::vertical().show(ui, |ui| self.kernel(ui, session, self_tests, asked)),
            Tab::Scene => scene(ui, session),
        }
    }

    fn kernel(&mut self, ui: &mut Ui, session: &mut Session, self_tests: &mut SelfTests, asked: &mut Vec<Command>) {
        fact_row(
            ui,
            "Source",
            session
                .request
                .kernel_folder
                .as_ref()
                .map_or("The shipped kernels".to_owned(), |folder| folder.display().to_string()),
        );
        Command::Type(Purpose::EditKernels).button(
            ui,
            Button::new("Edit kernels…"),
            "Watches a folder of kernels, and reloads on each save",
            asked,
        );
        ui.checkbox(&mut self_tests.is_on, "Self-test after each save")
            .on_hover_text("Runs the self-tests on this device. Their lights are in the status bar.");
        kernel_files::show(ui, session);
        ui.separator();

        let label = ui.weak("Extra compiler flags");
        let mut flags = self.flags.take().unwrap_or_else(|| {
            shlex::try_join(session.request.compiler_flags.iter().map(String::as_str)).unwrap_or_default()
        });
        let field = ui.add(
            TextEdit::singleline(&mut flags).hint_text("-DMY_EXPERIMENT=1").code_editor().desired_width(f32::INFINITY),
        );
        let field = field
            .labelled_by(label.id)
            .on_hover_text("Press Enter to compile with them. They are never saved in a preset.");
        if field.lost_focus() {
            match shlex::split(&flags) {
                Some(flags) => session.request.compiler_flags = flags,
                None => session.report(Err(anyhow::anyhow!("The flags {flags:?} have a quote that is not closed."))),
            }
        }
        self.flags = field.has_focus().then_some(flags);
        ui.separator();

        let (Some(running), Some(device)) = (session.status.kernel.running.clone(), &session.status.device.clone())
        else {
            return;
        };
        let (recipe, build) = &*running;
        let is_linked = matches!(build.binary, Binary::Linked { .. });
        fact_row(ui, "Build", build.description(recipe));
        let compiled = if build.compile_seconds > 0.0 {
            format!("in {:.2} s", build.compile_seconds)
        } else {
            "earlier".to_owned()
        };
        fact_row(ui, "Compiled", if is_linked { "into the program" } else { &compiled });
        let features = recipe
            .features
            .iter()
            .flat_map(|features| features.iter_names())
            .map(|(name, _)| name.to_lowercase().replace('_', " "));
        fact_row(ui, "Scene uses", features.collect::<Vec<_>>().join(", "));
        fact_row(ui, "Worker process", session.status.worker_process.map(|id| id.to_string()).unwrap_or_default());

        ui.horizontal(|ui| {
            let mut offer = |title: &str, help: &str, text: &dyn Fn() -> String| {
                if ui.button(title).on_hover_text(help).clicked() {
                    session.text_window.open(title, &text());
                }
            };
            offer("Expanded source", "Exactly what the compiler was given.", &|| recipe.job(device).source);
            offer("Compiler output", "Its flags and warnings, and on NVIDIA cards the registers.", &|| {
                format!("{}\n\n{}", recipe.job(device).all_flags().join(" "), build.log)
            });
        });
    }
}

fn pixel(ui: &mut Ui, session: &Session) {
    let Some(([x, y], values)) = &session.status.pixel else {
        ui.weak("Point at the picture, or click it to replay a pixel.");
        return;
    };
    fact_row(ui, "Pixel", format!("{x}, {y} from the top left"));
    for view in session.settings.schema().pipeline.shown_views(session.settings.features()) {
        fact_row(ui, &view.label(), RichText::new(value_text(view.view(), values)).monospace());
    }
    let exact = value_of(View::COMBINED, values).to_array().map(|channel| channel.to_string());
    fact_row(ui, "Exactly", RichText::new(exact.join("\n")).monospace());
}

fn scene(ui: &mut Ui, session: &Session) {
    let Some((scene, _)) = session.status.scene.clone() else { return };
    let size = scene.bounds[1] - scene.bounds[0];
    fact_row(ui, "Scene", session.preset().scene.short_name());
    fact_row(ui, "Triangles", scene.triangle_count.separate_with_commas());
    fact_row(ui, "Size", format!("{:.3} × {:.3} × {:.3} m", size.x, size.y, size.z));
    fact_row(ui, "Objects", scene.objects.len().separate_with_commas());
    if let Some(splits) = session.status.progress.possible_splits {
        fact_row(
            ui,
            "Possible splits",
            format!("{} pixels are traced twice, for a shadow catcher", splits.separate_with_commas()),
        );
    }
}
