//! What is shown: the active effect, over those that it is still fading in from.

use crate::params::Transition;

/// Each runs for as long as it shows, so a flurry of switches drops the oldest.
const MAX_LAYERS: usize = 4;

struct Layer {
    effect: String,
    /// With the seconds of it that have passed. `None` once the layer is opaque.
    fade: Option<(Transition, f64)>,
}

/// From the bottom, which is opaque, to the active effect.
pub struct Layers(Vec<Layer>);

impl Layers {
    pub fn new(effect: &str) -> Self {
        Self(vec![Layer { effect: effect.to_owned(), fade: None }])
    }

    pub fn active(&self) -> &str {
        &self.0.last().expect("there is always a layer").effect
    }

    pub fn is_fading(&self) -> bool {
        self.0.len() > 1
    }

    /// A fade that is under way goes on beneath the new one, so that the picture never jumps.
    pub fn switch(&mut self, effect: &str, over: Option<Transition>) {
        match over.filter(|over| over.seconds > 0.0) {
            None => *self = Self::new(effect),
            Some(_) if effect == self.active() => {}
            Some(over) => self.0.push(Layer { effect: effect.to_owned(), fade: Some((over, 0.0)) }),
        }
        self.drop_beneath(self.0.len().saturating_sub(MAX_LAYERS));
    }

    pub fn advance(&mut self, seconds: f64) {
        for layer in &mut self.0 {
            layer.fade = layer.fade.map(|(over, passed)| (over, passed + seconds));
            layer.fade.take_if(|(over, passed)| over.has_ended(*passed));
        }
        self.drop_beneath(self.0.iter().rposition(|layer| layer.fade.is_none()).unwrap_or(0));
    }

    fn drop_beneath(&mut self, index: usize) {
        self.0.drain(..index);
        self.0[0].fade = None;
    }

    pub fn effects(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().map(|layer| layer.effect.as_str())
    }

    /// Each effect with its opacity.
    pub fn opacities(&self) -> Vec<(String, f64)> {
        let opacity = |(over, passed): (Transition, f64)| over.ease.progress(passed / over.seconds);
        let layers = self.0.iter();
        layers.map(|layer| (layer.effect.clone(), layer.fade.map_or(1.0, opacity).clamp(0.0, 1.0))).collect()
    }
}
