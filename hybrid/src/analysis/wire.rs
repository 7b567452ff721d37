//! The serde form of scores and chances, whose own crate knows nothing of serde.

use engine_core::{Score, Wdl};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(super) trait Wire: Copy {
    type Form: Serialize + DeserializeOwned;

    fn to_form(self) -> Self::Form;
    fn from_form(form: Self::Form) -> Self;
}

pub(super) fn serialize<T: Wire, S: Serializer>(value: &T, to: S) -> Result<S::Ok, S::Error> {
    value.to_form().serialize(to)
}

pub(super) fn deserialize<'de, T: Wire, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    T::Form::deserialize(from).map(T::from_form)
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ScoreForm {
    Cp(i32),
    Mate(i32),
}

impl Wire for Score {
    type Form = ScoreForm;

    fn to_form(self) -> ScoreForm {
        match self {
            Self::Centipawns(centipawns) => ScoreForm::Cp(centipawns),
            Self::Mate(moves) => ScoreForm::Mate(moves),
            _ => unreachable!("the core crate is pinned to one version"),
        }
    }

    fn from_form(form: ScoreForm) -> Self {
        match form {
            ScoreForm::Cp(centipawns) => Self::Centipawns(centipawns),
            ScoreForm::Mate(moves) => Self::Mate(moves),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct WdlForm {
    win: f32,
    draw: f32,
    loss: f32,
}

impl Wire for Wdl {
    type Form = WdlForm;

    fn to_form(self) -> WdlForm {
        WdlForm {
            win: self.win,
            draw: self.draw,
            loss: self.loss,
        }
    }

    fn from_form(form: WdlForm) -> Self {
        Self::new(form.win, form.draw, form.loss)
    }
}

impl<T: Wire> Wire for Option<T> {
    type Form = Option<T::Form>;

    fn to_form(self) -> Self::Form {
        self.map(T::to_form)
    }

    fn from_form(form: Self::Form) -> Self {
        form.map(T::from_form)
    }
}
