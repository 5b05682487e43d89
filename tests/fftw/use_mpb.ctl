; The two lowest bands of a square lattice of dielectric rods, at the edge of the Brillouin zone.
(set! num-bands 2)
(set! k-points (list (vector3 0.5 0 0)))
(set! geometry-lattice (make lattice (size 1 1 no-size)))
(set! geometry (list (make cylinder (center 0 0 0) (radius 0.2) (height infinity)
                           (material (make dielectric (epsilon 12))))))
(set! resolution 16)
(set! deterministic? true)
(run-parity TM true)
